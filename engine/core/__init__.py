"""The Engine: options, threads, time management and levels. It knows no protocol."""
