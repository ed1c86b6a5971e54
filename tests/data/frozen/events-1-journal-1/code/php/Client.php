<?php

class Client
{
    private const LIMIT = 3;

    #[Pure]
    public function retry(int $tries): bool
    {
        log('net', [1, 2], "try $tries", <<<TEXT
            once more
            TEXT);
        return $tries < self::LIMIT;
    }
}
