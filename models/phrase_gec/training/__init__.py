"""Learns a corrector from faulty text and clean text that are not translations of each other."""
