resource "inplace_launch_configuration" "a" {
  name            = "web"
  image_id        = "ami-0a1b2c3d"
  instance_type   = "m5.large"
  key_name        = "deploy"
  security_groups = ["sg-0a"]
  spot_price      = "0.50"
  user_data       = "#!/bin/sh\necho hello\n"

  root_block_device { volume_size = 20 }
  ebs_block_device {
    device_name = "/dev/sdf"
    volume_size = 10
  }
}
