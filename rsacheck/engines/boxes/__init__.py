"""Bounds on a graph over boxes of its inputs. It knows nothing of scenes."""
