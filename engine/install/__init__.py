"""What the launchers run before anything is installed. It needs the standard library alone, but for `toolchain`."""
