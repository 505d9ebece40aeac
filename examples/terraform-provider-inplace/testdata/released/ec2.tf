resource "inplace_ec2_instance" "a" {
  ami                    = "ami-0a1b2c3d"
  instance_type          = "t3.large"
  key_name               = "deploy"
  iam_instance_profile   = "web"
  user_data              = "#!/bin/sh\necho hello\n"
  vpc_security_group_ids = ["sg-0a", "sg-0b"]
  ipv6_address_count     = 1
  tags                   = { Name = "web" }
  volume_tags            = { Name = "web" }

  credit_specification { cpu_credits = "standard" }
  cpu_options { threads_per_core = 1 }
  metadata_options { http_tokens = "required" }
  root_block_device {
    volume_type = "gp3"
    volume_size = 20
  }
  ebs_block_device {
    device_name = "/dev/sdg"
    volume_size = 30
  }
  ebs_block_device {
    device_name = "/dev/sdf"
    volume_size = 10
    encrypted   = true
  }
}
