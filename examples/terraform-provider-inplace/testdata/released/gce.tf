resource "inplace_gce_instance" "a" {
  name                      = "a"
  zone                      = "us-central1-a"
  machine_type              = "n2-standard-2"
  allow_stopping_for_update = true
  metadata_startup_script   = "echo hello"
  labels                    = { tier = "db" }

  boot_disk {
    initialize_params { image = "debian-cloud/debian-12" }
  }
  scratch_disk { interface = "NVME" }
  scratch_disk { interface = "NVME" }
  network_interface {
    network = "default"
    access_config { nat_ip = "203.0.113.7" }
    alias_ip_range { ip_cidr_range = "10.130.0.29" }
    alias_ip_range { ip_cidr_range = "/32" }
  }
  scheduling { on_host_maintenance = "TERMINATE" }
  service_account { scopes = ["cloud-platform"] }
  shielded_instance_config { enable_secure_boot = true }
}
