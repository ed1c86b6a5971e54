resource "queue" "jobs" {
  name = "${local.team} jobs"
  max_tries = var.limit
  zones = ["a", "b"]
}
