/** The main class of the jar that database hosts run. It joins the host sides of the stages. */
@NullMarked
package duet.agent;

import org.jspecify.annotations.NullMarked;
