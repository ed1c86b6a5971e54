package limits

const base = 100

const Daily int64 = base * 5
const Weekly = 9000
