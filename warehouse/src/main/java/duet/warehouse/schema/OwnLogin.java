package duet.warehouse.schema;

import duet.warehouse.Session;
import java.util.regex.Pattern;

/**
 * Knows which facts could keep Duet out of the standby. These stay as the standby has them.
 *
 * @param role the role that Duet logs in as there, as facts name it
 */
record OwnLogin(String role) {
    private static final Pattern HARMLESS = Pattern.compile("|comment|(database )?setting .*");
    // These take effect at login, before a session can pin its own settings, or are how an operator guards a standby.
    private static final Pattern SETTING_AT_LOGIN = Pattern.compile(
            "(database )?setting (\\w+_preload_libraries|role|session_authorization|default_transaction_read_only)");

    static OwnLogin of(Session standby) {
        return new OwnLogin(standby.one("select 'role ' || quote_ident(session_user)", row -> row.getString(1)));
    }

    boolean dependsOn(Fact fact) {
        if (SETTING_AT_LOGIN.matcher(fact.aspect()).matches()) {
            return fact.subject().isEmpty() || fact.subject().equals(role);
        }
        return fact.object().equals(role) && !HARMLESS.matcher(fact.aspect()).matches();
    }
}
