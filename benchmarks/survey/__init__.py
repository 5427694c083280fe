"""Times every verb and method through each interface, beside a peer. Run it with scripts/benchmark."""
