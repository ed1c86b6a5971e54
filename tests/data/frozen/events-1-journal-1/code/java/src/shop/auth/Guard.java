package shop.auth;

abstract class Guard {
    protected static final long PAUSE;
    static { PAUSE = 250L; }
}

enum Level { LOW(1), HIGH(10); Level(int weight) {} }
