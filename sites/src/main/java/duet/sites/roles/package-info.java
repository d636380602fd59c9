/** The steps by which a site is fenced, follows a primary, or hands its role over. */
@NullMarked
package duet.sites.roles;

import org.jspecify.annotations.NullMarked;
