"""SpeechT5's pretraining losses (Ao et al., 2021), around transformers' speech-to-text model."""

import copy
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional
from transformers.models.speecht5 import modeling_speecht5 as speecht5

_TEMPERATURE = 0.1
_GROUPS, _CODES = 2, 100
_QUANTISED_SHARE = 0.1
_DIVERSITY_WEIGHT = 0.1


class Codebook(nn.Module):
    """Speech and text choose among the same codes, which draws their states together."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.choose = nn.Linear(width, _GROUPS * _CODES)
        nn.init.normal_(self.choose.weight)
        self.codes = nn.Parameter(torch.rand(_GROUPS, _CODES, width // _GROUPS))

    def forward(self, states: Tensor) -> tuple[Tensor, Tensor]:
        """The states with a tenth replaced by their codes; and the share of codes left unused."""
        logits = self.choose(states).float().unflatten(2, (_GROUPS, _CODES))
        use = logits.softmax(3).mean((0, 1))
        unused = 1 - torch.special.entr(use + 1e-7).sum(1).exp().mean() / _CODES
        places = torch.rand(states.shape[:2], device=states.device) < _QUANTISED_SHARE
        chosen = functional.gumbel_softmax(logits[places], tau=2, hard=True)
        codes = torch.einsum("ngc,gcw->ngw", chosen, self.codes).flatten(1)
        return states.index_put((places,), codes.to(states.dtype)), unused


class Heads(nn.Module):
    """All that pretraining needs and a recogniser does not."""

    def __init__(self, config: Any, centres: Tensor) -> None:
        super().__init__()
        width = config.hidden_size
        self.centres: Tensor
        self.register_buffer("centres", centres)
        self.project = nn.Linear(width, min(width, 256))
        self.units = nn.Parameter(torch.randn(len(centres), self.project.out_features))
        self.codebook = Codebook(width)
        self.text_positions = speecht5.SpeechT5ScaledPositionalEncoding(
            config.positional_dropout, width, config.max_text_positions
        )
        self.mel_in = speecht5.SpeechT5SpeechDecoderPrenet(config)
        self.mel_out = speecht5.SpeechT5SpeechDecoderPostnet(config)


class Objectives(nn.Module):
    def __init__(self, model: Any, centres: Tensor) -> None:
        super().__init__()
        self.model, self.heads = model, Heads(model.config, centres)
        unguided = copy.copy(model.config)
        unguided.use_guided_attention_loss = False
        self._spectrogram_loss = speecht5.SpeechT5SpectrogramLoss(unguided)

    def forward(
        self, audio: Tensor, masked: Tensor, units: Tensor, mel: Tensor, noisy: Tensor, text: Tensor
    ) -> dict[str, Tensor]:
        encoder, heads = self.model.get_encoder(), self.heads
        heard = encoder.wrapped_encoder(encoder.prenet(audio, mask_time_indices=masked)[0])[0]
        guesses = functional.normalize(heads.project(heard[masked]).float(), dim=1)
        logits = (guesses @ functional.normalize(heads.units, dim=1).T).float() / _TEMPERATURE
        heard, unused_by_speech = heads.codebook(heard)
        text_loss, unused_by_text = self._denoise(noisy, text)
        losses = {
            "unit_loss": functional.cross_entropy(logits, units[masked]),
            "mel_loss": self._reconstruct(heard, mel),
            "text_loss": text_loss,
        }
        unused = (unused_by_speech + unused_by_text) / 2
        return {
            "loss": sum(losses.values()) + _DIVERSITY_WEIGHT * unused,
            **losses,
            "codebook_loss": unused,
            "unit_accuracy": (logits.argmax(1) == units[masked]).float().mean(),
        }

    def _reconstruct(self, heard: Tensor, mel: Tensor) -> Tensor:
        """The L1 loss of the log-mel frames before and after the post-net, and the stop loss."""
        together = self.model.config.reduction_factor
        before = functional.pad(mel[:, together - 1 :: together], (0, 0, 1, -1))
        states = self.model.get_decoder().wrapped_decoder(
            self.heads.mel_in(before), encoder_hidden_states=heard, use_cache=False
        )[0]
        outputs = (each.float() for each in self.heads.mel_out(states))
        return torch.as_tensor(self._spectrogram_loss(None, *outputs, mel))

    def _denoise(self, noisy: Tensor, text: Tensor) -> tuple[Tensor, Tensor]:
        model, config = self.model, self.model.config
        decoder, present = model.get_decoder(), (noisy != config.pad_token_id).long()
        embedded = decoder.prenet.embed_tokens(noisy) * decoder.prenet.embed_scale
        read = model.get_encoder().wrapped_encoder(self.heads.text_positions(embedded), present)[0]
        read, unused = self.heads.codebook(read)
        states = decoder(
            functional.pad(text, (1, -1), value=config.decoder_start_token_id),
            encoder_hidden_states=read,
            encoder_attention_mask=present,
            use_cache=False,
        )[0]
        logits = model.text_decoder_postnet(states).float().flatten(0, 1)
        return functional.cross_entropy(logits, text.flatten()), unused
