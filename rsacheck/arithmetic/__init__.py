"""Arithmetics: number types behind the one interface that the evaluator uses."""
