"""Word-level LSTM translation of code-mixed text, after Kugathasan and Sumathipala (2022)."""
