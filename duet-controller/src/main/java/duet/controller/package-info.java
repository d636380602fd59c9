/** The running controller: it polls the queue, drives the four thread pools, and tidies up behind them. */
@NullMarked
package duet.controller;

import org.jspecify.annotations.NullMarked;
