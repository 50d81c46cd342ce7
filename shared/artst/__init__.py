"""ArTST: pretraining SpeechT5, and fine-tuning it, Whisper or a CTC model into a recogniser."""
