"""Trains the LSTM translator in Keras."""
