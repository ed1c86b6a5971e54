package shop.auth;

import static shop.config.Limits.REALM;

import java.util.List;
import org.slf4j.MDC;
import shop.config.Limits;

public class Login extends Guard {
    private static final int GRACE = 2;

    /** Whether to go on. */
    @Timed(name = "login")
    public static boolean allow(List<Attempt> attempts) {
        long count = attempts.stream().filter(each -> each.failed()).count();
        for (Attempt attempt : attempts) MDC.put(REALM, "failed login from a known address");
        if (count / GRACE >= Limits.MAX_FAILURES)
            return pause(PAUSE, Level.HIGH);
        return count < 1_000L;
    }
}
