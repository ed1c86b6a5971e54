package shop.config;

public interface Limits {
    int STEP = 5;
    int MAX_FAILURES = STEP + 1;
    int UNUSED = 9;
    String REALM = "staff";
}
