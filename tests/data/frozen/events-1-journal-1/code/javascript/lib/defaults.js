const MINUTE = 60 * 1000

module.exports = {
  idleMs: 30 * MINUTE,
  cookieName: "sid",
}
