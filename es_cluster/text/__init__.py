"""Text becomes integer arrays here, once. Strings come back only for labels."""
