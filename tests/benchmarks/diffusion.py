"""Times the trend engine against the paper's own loop, with the same weights, precision and pictures.

python -m tests.benchmarks.diffusion MODEL GARMENT OTHER_GARMENT
python -m tests.benchmarks.diffusion --architecture ../shared/model-configs/sdxl
"""

import argparse
import tempfile
import threading
import time
from collections import Counter
from contextlib import contextmanager
from pathlib import Path
from unittest.mock import patch

import diffusers
import numpy as np
import psutil
import torch

import resources
from core.arrays import resize
from core.cases import Case, CaseReader
from core.diffusion.backbone import Backbone, load_backbone
from core.diffusion.deep_features import DeepFeatures
from core.diffusion.loading import Conditioning, Folder
from core.diffusion.previews import Previewer
from core.diffusion.prompts import EMPTY_PROMPT, WEARING_PROMPT
from core.engines.crop import engine_crop
from core.engines.recipe import recipe_for
from core.engines.trend import trend
from core.fit.draft import draft_outfit
from core.pipeline import run_to_end
from core.settings import EngineName, Settings, Speed
from tests.pipelines import tiny_pipeline
from tests.reference import Reference

REFERENCE_PASSES = 190


def timed(work, *arguments, **options):
    start = time.perf_counter()
    work(*arguments, **options)
    return time.perf_counter() - start


def run_engine(request):
    run_to_end(trend(request, draft_outfit(request)))


@contextmanager
def clocked(owner, *names):
    """Yields the list of seconds that these methods take."""
    seconds, originals = [], {name: getattr(owner, name) for name in names}

    def timing(method):
        def run(*arguments):
            start, result = time.perf_counter(), method(*arguments)
            seconds.append(time.perf_counter() - start)
            return result

        return run

    with patch.multiple(owner, **{name: timing(method) for name, method in originals.items()}):
        yield seconds


def against_the_reference(name, model, garments):
    reader, backbone = CaseReader(), load_backbone(name)
    requests = {
        speed: [reader.request(Case(model, each), Settings(EngineName.TREND, name, speed=speed)) for each in garments]
        for speed in Speed
    }
    first = requests[Speed.PAPER][0]
    run_engine(reader.request(Case(model, garments[0]), Settings(EngineName.TREND, name, steps=3, early_stop=True)))
    box = engine_crop(first.model, [first.outfit[0].garment.category])
    picture = resize(first.model.photo.pixels[box.slices], backbone.picture_size(box.size))
    unet, vae, config = backbone._source.networks(backbone.plan.dtype)
    embeddings = [tuple(vars(backbone._prompts[each]).values()) for each in (EMPTY_PROMPT, WEARING_PROMPT)]
    reference = timed(
        Reference(unet, vae, config, embeddings).try_on, picture, picture, 0.5, 0.5, recipe_for(first.settings).guidance
    )
    print(f"reference at {picture.shape[1]} x {picture.shape[0]}: {reference:.2f} s")
    for speed, pair in requests.items():
        for label, request in zip(("first garment", "further garment"), pair, strict=True):
            draft_outfit(request)
            with clocked(Previewer, "__init__", "picture") as previews:
                seconds = timed(run_engine, request)
            ratio, share = reference / seconds, sum(previews) / seconds
            print(f"{speed}, {label}: {seconds:.2f} s, {ratio:.2f} times as fast; previews {share:.1%}")


def measured(label, work, *arguments, **options):
    process, peak, over = psutil.Process(), 0, threading.Event()

    def watch():
        nonlocal peak
        while not over.wait(0.01):
            peak = max(peak, process.memory_info().rss)

    threading.Thread(target=watch).start()
    seconds = timed(work, *arguments, **options)
    over.set()
    print(f"{label}: {seconds:.2f} s, peak {peak / 1e9:.1f} GB", flush=True)
    return seconds


def random_networks(self, dtype):
    made = []
    for part, kind, precision in (
        ("unet", diffusers.UNet2DConditionModel, dtype),
        ("vae", diffusers.AutoencoderKL, torch.float32),
    ):
        with torch.device("meta"):
            network = kind.from_config(kind.load_config(self._path / part))
        made.append(network.to(precision).to_empty(device="cpu").eval().requires_grad_(False))
        noise = torch.randn(100_003)
        for weight in made[-1].parameters():
            values = noise.repeat(weight.numel() // len(noise) + 1)[: weight.numel()].view_as(weight)
            weight.copy_(values * (weight[0].numel() ** -0.5 if weight.ndim > 1 else 0.3))
    return *made, diffusers.DDIMScheduler.load_config(self._path / "scheduler")


def random_prompts(self, texts, unet, autoencoder):
    pooled = torch.randn(1, 1280) if unet.config.addition_embed_type else None
    return {text: Conditioning(torch.randn(1, 77, unet.config.cross_attention_dim), pooled) for text in texts}


def counted_work(speed):
    """What a first and a further garment ask of a large backbone, counted on a tiny one."""
    counts, predict = [], Backbone.predict

    def counting(self, latent, timestep, *prompts, deep):
        is_whole = deep._passes.get(prompts, 0) % deep._interval == 0
        counts[-1]["whole" if is_whole else "shallow"] += len(prompts)
        return predict(self, latent, timestep, *prompts, deep=deep)

    with tempfile.TemporaryDirectory() as folder, patch.object(Backbone, "predict", counting):
        tiny_pipeline("sdxl").save_pretrained(folder)
        case = Case(*(next(resources.SAMPLES.rglob(name)) for name in ("ivory*", "breton*")))
        for encodes in (2, 1):
            counts.append(Counter(encode=encodes, decode=1))
            run_engine(CaseReader().request(case, Settings(EngineName.TREND, folder, speed=speed)))
    return counts


def real_architecture(configs):
    """A whole run would take hours on a CPU, so each kind of work is timed once, at 768 x 1024, and then counted."""
    with patch.multiple(Folder, networks=random_networks, prompts=random_prompts):
        backbone = Backbone(str(configs))
    print(f"plan: {backbone.plan}")
    picture, deep = np.random.default_rng(0).integers(255, size=(1024, 768, 3), dtype=np.uint8), DeepFeatures(2)
    backbone.predict(backbone.encode(picture[:64, :64]), 501, EMPTY_PROMPT)
    latent = torch.randn(1, 4, 128, 96)
    costs = {
        name: measured(f"{name} pass", backbone.predict, latent, 501, EMPTY_PROMPT, deep=deep)
        for name in ("whole", "shallow")
    }
    costs |= {
        "encode": measured("encode", backbone.encode, picture),
        "decode": measured("decode", backbone.decode, latent),
    }
    measured("preview", Previewer([picture], [latent]).picture, latent)
    backbone.step_down()
    measured(f"decode, {backbone.plan}", backbone.decode, latent)
    del backbone
    reference = REFERENCE_PASSES * costs["whole"] + 2 * costs["encode"] + costs["decode"]
    for speed in Speed:
        for label, counts in zip(("first garment", "further garment"), counted_work(speed), strict=True):
            seconds = sum(count * costs[name] for name, count in counts.items())
            print(f"{speed}, {label}: {dict(counts)} come to {seconds:.0f} s, {reference / seconds:.2f} times as fast")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photos", type=Path, nargs="*")
    parser.add_argument("--backbone", default="compact")
    parser.add_argument("--architecture", type=Path, help="a folder of diffusers configs, to fill with random weights")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as cache, patch("core.engines.people.cache_folder", lambda: Path(cache)):
        if options.architecture:
            real_architecture(options.architecture)
        else:
            against_the_reference(options.backbone, options.photos[0], options.photos[1:])
