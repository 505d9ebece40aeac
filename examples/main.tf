terraform {
  required_providers {
    inplace = { source = "inplace/inplace" }
  }
}

variable "endpoint" {
  description = "The URL that fakecloud printed."
  default     = "http://127.0.0.1:4599"
}

variable "instance_type" { default = "t3.small" }
variable "machine_type" { default = "n2-standard-2" }
variable "volume_size" { default = 50 }
variable "max_action" { default = "replace" }

provider "inplace" {
  endpoint   = var.endpoint
  project    = "example-project"
  max_action = var.max_action
}

resource "inplace_ec2_instance" "web" {
  ami           = "ami-0a1b2c3d"
  instance_type = var.instance_type
  user_data     = "#!/bin/sh\necho hello\n"
  tags          = { Name = "web" }
}

resource "inplace_gce_instance" "db" {
  name                      = "db"
  zone                      = "us-central1-a"
  machine_type              = var.machine_type
  allow_stopping_for_update = true

  boot_disk {
    initialize_params {
      image = "debian-cloud/debian-12"
    }
  }

  network_interface {
    network = "default"
  }
}

resource "inplace_launch_configuration" "workers" {
  name_prefix   = "workers-"
  image_id      = "ami-0a1b2c3d"
  instance_type = "m5.large"

  root_block_device {
    volume_size = var.volume_size
  }

  lifecycle {
    create_before_destroy = true
  }
}
