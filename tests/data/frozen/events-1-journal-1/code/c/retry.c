#ifndef RETRY_H
#define LIMIT (3 + 1)
#define UNUSED 9
#endif

int should_retry(int tries) {
#ifdef DEBUG
    puts("try again");
#endif
    return tries - -1 < LIMIT;
}
