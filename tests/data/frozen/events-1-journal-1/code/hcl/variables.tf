variable "limit" {
  description = "Tries"
  default     = 3
}

locals {
  team = "ops"
}
