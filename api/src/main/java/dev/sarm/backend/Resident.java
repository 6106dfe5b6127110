package dev.sarm.backend;

import dev.sarm.spi.Device;

/** Data in a device's memory, which a call keeps from being freed. */
abstract class Resident {
    final Device device;
    final Resource resource;

    Resident(Device device, Resource resource) {
        this.device = device;
        this.resource = resource;
    }
}
