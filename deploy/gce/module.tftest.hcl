# `tofu test` applies the module with real keys and tokens, and a mock in place of Google.
mock_provider "google" {}

variables {
  project = "example"
  zone    = "europe-west4-a"
  archive = {
    url    = "https://example.org/trawl.tar.zst"
    sha256 = "1111111111111111111111111111111111111111111111111111111111111111"
  }
}

run "each_machine_gets_disks_that_its_series_takes" {
  command = plan
  variables {
    coordinator = { machine_type = "n4-standard-2" }
    workers = {
      n4  = { size = 1, machine_type = "n4-highcpu-16" }
      c4d = { size = 1, machine_type = "c4d-highcpu-16" }
      n2  = { size = 1, machine_type = "n2-standard-4" }
      c2d = { size = 1 }
    }
  }
  assert {
    condition = {
      for name, template in google_compute_instance_template.workers : name => template.disk[0].disk_type
    } == { n4 = "hyperdisk-balanced", c4d = "hyperdisk-balanced", n2 = "pd-balanced", c2d = "pd-balanced" }
    error_message = "A group has a disk that its machines refuse."
  }
  assert {
    condition = alltrue([
      google_compute_disk.state.type == "hyperdisk-balanced",
      google_compute_instance.coordinator.boot_disk[0].initialize_params[0].type == "hyperdisk-balanced",
    ])
    error_message = "The coordinator has a disk that its machine refuses."
  }
}

run "a_new_fleet_has_no_workers_and_no_public_address" {
  assert {
    condition     = google_compute_instance_group_manager.workers["cpu"].target_size == 0
    error_message = "Workers were started."
  }
  assert {
    condition     = length(google_compute_instance.coordinator.network_interface[0].access_config) == 0
    error_message = "The coordinator has a public address."
  }
}

run "another_machine_type_keeps_the_disk_with_the_sweeps" {
  command = plan
  variables {
    coordinator = { machine_type = "n4-standard-2" }
  }
  assert {
    condition     = google_compute_disk.state.type == "pd-ssd"
    error_message = "The disk would be replaced."
  }
}

run "a_gpu_group_gets_its_own_archive_and_only_the_workers_token" {
  variables {
    workers = {
      gpu = {
        size         = 2
        machine_type = "g2-standard-8"
        cuda = {
          url    = "https://example.org/trawl-cuda.tar.zst"
          sha256 = "2222222222222222222222222222222222222222222222222222222222222222"
          image  = "example/with-driver"
        }
      }
    }
  }
  assert {
    condition = alltrue([
      for text in ["--device=cuda", "trawl-cuda.tar.zst", "2222", local.tokens.workers] :
      strcontains(google_compute_instance_template.workers["gpu"].metadata.user-data, text)
    ])
    error_message = "The group was not set up for CUDA."
  }
  assert {
    condition     = !strcontains(google_compute_instance_template.workers["gpu"].metadata.user-data, local.tokens.admin)
    error_message = "A worker can read the user's token."
  }
}

run "only_a_group_that_names_the_libtorch_add_on_fetches_it" {
  variables {
    workers = {
      plain = { size = 1 }
      images = {
        size = 1
        libtorch = {
          url    = "https://example.org/trawl_libtorch.tar.zst"
          sha256 = "3333333333333333333333333333333333333333333333333333333333333333"
        }
      }
    }
  }
  assert {
    condition = {
      for name, template in google_compute_instance_template.workers :
      name => strcontains(template.metadata.user-data, "trawl_libtorch.tar.zst' '3333")
    } == { plain = false, images = true }
    error_message = "The add-on goes to the wrong groups."
  }
}

run "a_group_may_not_power_itself_off" {
  command = plan
  variables {
    workers = { cpu = { size = 1, flags = ["--exit-when-idle"] } }
  }
  expect_failures = [var.workers]
}
