package dev.sarm.backend;

/**
 * Whether an installed backend can run here.
 *
 * @param detail what it runs on if it is available, and otherwise why it is not
 */
public record BackendStatus(String name, boolean available, String detail) {}
