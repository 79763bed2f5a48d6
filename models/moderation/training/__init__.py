"""Trains the abuse and spam classifiers in Keras."""
