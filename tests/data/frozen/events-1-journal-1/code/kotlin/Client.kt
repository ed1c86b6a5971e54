const val NAME = "net"

class Client {
    @Timed
    fun retry(tries: Int, slow: Boolean): Boolean {
        log("$NAME try ${tries}")
        val left = LIMIT - tries
        return left > 0
    }

    companion object { const val LIMIT = 3 }
}
