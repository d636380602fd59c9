/** Throwaway sites of real servers on loopback, for the demo, the tests and the benchmarks. */
@NullMarked
package duet.sandbox;

import org.jspecify.annotations.NullMarked;
