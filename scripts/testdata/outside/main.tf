terraform {
  required_providers {
    outside = { source = "example/outside" }
  }
}

variable "size" {}
variable "policy" {}

resource "outside_server" "a" {
  size   = var.size
  policy = var.policy
}
