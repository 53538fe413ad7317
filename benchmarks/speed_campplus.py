"""What a user would write instead of `compare`: `python speed_campplus.py NETWORK A B`.

It needs `pip install soundfile kaldi-native-fbank`, and audio at 16 kHz.
"""

import sys

import kaldi_native_fbank as knf
import numpy as np
import onnxruntime
import soundfile

WINDOW = 500  # frames; in one piece, a long recording takes several times as long


def embedding(network: onnxruntime.InferenceSession, path: str) -> np.ndarray:
    samples, rate = soundfile.read(path, dtype="float32")
    options = knf.FbankOptions()
    options.frame_opts.dither, options.mel_opts.num_bins = 0, 80
    fbank = knf.OnlineFbank(options)
    fbank.accept_waveform(rate, samples.tolist())
    fbank.input_finished()
    features = np.stack([fbank.get_frame(frame) for frame in range(fbank.num_frames_ready)])
    windows = np.array_split(features - features.mean(axis=0), max(len(features) // WINDOW, 1))
    total = sum(network.run(None, {"feature": window[None]})[0][0] for window in windows)
    return total / np.linalg.norm(total)


if __name__ == "__main__":
    campplus = onnxruntime.InferenceSession(sys.argv[1])
    print(embedding(campplus, sys.argv[2]) @ embedding(campplus, sys.argv[3]))
