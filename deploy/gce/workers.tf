resource "google_compute_instance_template" "workers" {
  for_each = var.workers

  project      = var.project
  region       = local.region
  name_prefix  = "${var.name}-${each.key}-"
  machine_type = each.value.machine_type
  tags         = ["trawl-worker"]

  metadata = {
    enable-oslogin = "TRUE"
    user-data = templatefile("${path.module}/../vm/worker.yaml", {
      server             = "${local.host}:7411"
      certificate_base64 = base64encode(tls_self_signed_cert.coordinator.cert_pem)
      token              = local.tokens.workers
      archive_url        = replace(try(each.value.cuda.url, var.archive.url), "'", "%27")
      archive_sha256     = try(each.value.cuda.sha256, var.archive.sha256)
      libtorch_url       = replace(try(each.value.libtorch.url, ""), "'", "%27")
      libtorch_sha256    = try(each.value.libtorch.sha256, "")
      flags              = join(" ", concat(each.value.cuda == null ? [] : ["--device=cuda"], each.value.flags))
    })
  }

  disk {
    source_image = try(each.value.cuda.image, var.image)
    disk_type    = local.needs_hyperdisk[each.value.machine_type] ? "hyperdisk-balanced" : "pd-balanced"
    disk_size_gb = each.value.cuda == null ? 30 : 100
  }

  network_interface {
    subnetwork = google_compute_subnetwork.fleet.id
  }

  # Preemption is a shutdown, in which systemd stops the worker and it hands its runs back.
  scheduling {
    provisioning_model          = "SPOT"
    preemptible                 = true
    automatic_restart           = false
    on_host_maintenance         = "TERMINATE"
    instance_termination_action = "STOP"
  }

  lifecycle {
    create_before_destroy = true
  }
}

resource "google_compute_instance_group_manager" "workers" {
  for_each = var.workers

  project            = var.project
  zone               = var.zone
  name               = "${var.name}-${each.key}"
  base_instance_name = "${var.name}-${each.key}"
  target_size        = each.value.size

  version {
    instance_template = google_compute_instance_template.workers[each.key].self_link_unique
  }

  # Runs resume from their checkpoints, so a new version can replace many workers at once.
  update_policy {
    type                  = "PROACTIVE"
    minimal_action        = "REPLACE"
    max_surge_fixed       = 0
    max_unavailable_fixed = max(each.value.size, 1)
  }

  depends_on = [google_compute_router_nat.fleet]
}
