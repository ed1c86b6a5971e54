'use strict'

const { timingSafeEqual } = require('crypto')
const defaults = require('./defaults')
const TOKEN = /^[a-f0-9]{32}$/i

function Session (token) {
  this.token = token
}

Session.prototype.isValid = function (token, now) {
  var idle = now - this.seenAt
  if (idle > defaults.idleMs) return false
  else if (!TOKEN.test(token)) return false
  for (var i = 0; i < this.revoked.length; i++) {
    if (this.revoked[i] === token) return false
  }
  this.log({ 'event': 'check', idle: idle / 1e3 })
  return timingSafeEqual(Buffer.from(token), this.token)
}

Session.prototype.touch = function (now) {
  this.seenAt = now
}

module.exports = Session
