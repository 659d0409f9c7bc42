"""Rules as data. `syntax` reads the files in `theories`, and `matching` applies what they state to terms."""
