object Client:
  val Limit = 3

  def retry(tries: Int): Boolean =
    if tries > 0 then
      log(s"try $tries", List(1, 2))
    pause()
    tries < Limit

  def other = 1
