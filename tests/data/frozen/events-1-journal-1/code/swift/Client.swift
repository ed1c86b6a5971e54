struct Client {
    static let limit = 3

    func retry(after tries: Int) -> Bool {
        log([1, 2], "try \(tries)", """
            once more
            """)
        return tries < Self.limit
    }
}
