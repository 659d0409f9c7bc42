"""The searches. They propose certificates and decide nothing: None never means false."""
