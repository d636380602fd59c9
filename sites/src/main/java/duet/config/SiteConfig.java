package duet.config;

import com.google.common.collect.Maps;
import duet.transport.SiteHosts;
import duet.transport.host.SpoolSettings;
import duet.transport.ssh.Hop;
import duet.warehouse.Database;

/**
 * One warehouse.
 *
 * @param tables the tables that it takes while it is a standby
 * @param readOnly whether users' sessions are read-only while it is a standby
 */
public record SiteConfig(String name, Database database, SiteHosts hosts, TablePatterns tables, boolean readOnly) {
    static SiteConfig read(String name, Section site) {
        Database database = site.section("database", section -> Logins.ofSite(name, section));
        String user = site.require("ssh_user", Value.TEXT);
        SiteHosts hosts = new SiteHosts(
                user,
                site.get("ssh_port", Value.PORT, 22),
                site.section(
                        "hosts",
                        section -> Maps.toMap(section.names(Value.HOST), host -> section.require(host, Value.HOST))),
                site.sections(
                        "jump_hosts",
                        hop -> new Hop(
                                hop.require("host", Value.HOST),
                                hop.get("port", Value.PORT, 22),
                                hop.get("user", Value.TEXT, user))),
                site.get("controller_uses_jump_hosts", Value.FLAG, false),
                site.get("java", Value.TEXT, "java"),
                site.optional("agent_jar", Value.REMOTE_PATH).orElse(null),
                site.get("bin", Value.REMOTE_PATH, ""),
                site.section(
                        "spool",
                        spool -> new SpoolSettings(
                                spool.require("path", Value.REMOTE_PATH),
                                spool.get("quota", Value.SIZE, 1L << 40),
                                spool.get("min_free", Value.SIZE, 10L << 30))),
                site.get("bandwidth", Value.BANDWIDTH, 0L));
        if (hosts.controllerUsesJumpHosts() && hosts.jumpHosts().isEmpty()) {
            throw site.error("controller_uses_jump_hosts", "expected the site to have jump_hosts");
        }
        return new SiteConfig(
                name,
                database,
                hosts,
                site.section("tables", TablePatterns::read),
                site.get("read_only", Value.FLAG, true));
    }

    SiteConfig of(String further) {
        return new SiteConfig(
                name, database.named("database " + further + " of site " + name, further), hosts, tables, readOnly);
    }

    SiteConfig takingAll() {
        return new SiteConfig(name, database, hosts, TablePatterns.ALL, readOnly);
    }
}
