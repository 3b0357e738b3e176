variable "project" {
  description = "The Google Cloud project's id."
  type        = string
}

variable "zone" {
  description = "Where every machine runs, such as europe-west4-a."
  type        = string
}

variable "name" {
  description = "Starts the name of everything that is created."
  type        = string
  default     = "trawl"
}

variable "archive" {
  description = "What `make package` built, at an address that needs no login, and its checksum."
  type        = object({ url = string, sha256 = string })

  validation {
    condition     = can(regex("^[0-9a-f]{64}$", var.archive.sha256))
    error_message = "sha256 takes the 64 hexadecimal digits of the archive's .sha256 file."
  }
}

variable "image" {
  description = "The boot image: an Ubuntu, for its cloud-init and its Docker packages."
  type        = string
  default     = "ubuntu-os-cloud/ubuntu-2404-lts-amd64"
}

variable "coordinator" {
  description = "The coordinator's machine, and the disk that keeps its state."
  type = object({
    machine_type = optional(string, "e2-standard-2")
    disk_gb      = optional(number, 50)
  })
  default = {}
}

variable "workers" {
  description = <<-EOT
    Groups of spot VMs, by name. A size may be 0. A group with `cuda` needs a machine type that
    has a GPU, such as g2-standard-8, what `make package-cuda` built, and an image with the driver.
    A group of CPUs takes sweeps of images if `libtorch` names the add-on of `make package`.
  EOT
  type = map(object({
    size         = number
    machine_type = optional(string, "c2d-highcpu-16")
    flags        = optional(list(string), [])
    libtorch     = optional(object({ url = string, sha256 = string }))
    cuda         = optional(object({ url = string, sha256 = string, image = string }))
  }))
  default = { cpu = { size = 0 } }

  validation {
    condition = alltrue([
      for group in var.workers : !strcontains(join(" ", group.flags), "--exit-when-idle")
    ])
    error_message = "A group restarts a VM that powers itself off; set its size to 0 instead."
  }

  validation {
    condition     = alltrue([for group in var.workers : group.cuda == null || group.libtorch == null])
    error_message = "The CUDA archive has a LibTorch of its own; leave `libtorch` out of that group."
  }
}
