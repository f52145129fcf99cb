"""DiffusionTrend's loop, plainly, on stock diffusers parts: 190 passes of the UNet."""

import numpy as np
import torch
from diffusers import DDIMInverseScheduler, DDIMScheduler


class Reference:
    def __init__(self, unet, vae, scheduler_config, embeddings):
        """`embeddings` has the context and, for SDXL, the pooled vector of "" and of "model wearing clothes"."""
        self.unet, self.vae, self.embeddings = unet, vae, embeddings
        options = {"clip_sample": False, "set_alpha_to_one": False, "steps_offset": 1, "timestep_spacing": "leading"}
        self.forward, self.inverse = (
            each.from_config(scheduler_config, **options) for each in (DDIMScheduler, DDIMInverseScheduler)
        )
        self.forward.set_timesteps(50)
        self.inverse.set_timesteps(50)

    @classmethod
    def of(cls, pipeline):
        embeddings = []
        for prompt in ("", "model wearing clothes"):
            context, _, *pooled = pipeline.encode_prompt(
                prompt=prompt, device="cpu", num_images_per_prompt=1, do_classifier_free_guidance=False
            )
            embeddings.append((context.detach(), pooled[0].detach() if pooled else None))
        return cls(pipeline.unet, pipeline.vae, pipeline.scheduler.config, embeddings)

    @torch.no_grad()
    def try_on(self, person, garment, garment_mask, background_mask, guidance=7.5):
        """The masks are at the latents' size. Returns 8-bit pixels."""
        self.size = person.shape[:2]
        person_latents, garment_latents = self.invert(person, 50), self.invert(garment, 40)
        z = person_latents[50]
        for index, t in enumerate(self.forward.timesteps):
            if index == 10:
                z = z * (1 - garment_mask) + garment_latents[40] * garment_mask
            if index == 35:
                z = z * (1 - background_mask) + person_latents[15] * background_mask
            plain, prompted = self.predict(z, t, self.embeddings).chunk(2)
            z = self.forward.step(plain + guidance * (prompted - plain), t, z).prev_sample
        picture = self.vae.decode(z / self.vae.config.scaling_factor).sample[0].permute(1, 2, 0)
        return np.round(((picture + 1) * 127.5).clamp(0, 255).numpy()).astype(np.uint8)

    def invert(self, pixels, steps):
        encoded = self.vae.encode(torch.tensor(pixels).permute(2, 0, 1)[None] / 127.5 - 1)
        latent = encoded.latent_dist.mode() if hasattr(encoded, "latent_dist") else encoded.latent
        latents = [latent * self.vae.config.scaling_factor]
        for t in self.inverse.timesteps[:steps]:
            latents.append(
                self.inverse.step(self.predict(latents[-1], t, self.embeddings[:1]), t, latents[-1]).prev_sample
            )
        return latents

    def predict(self, z, t, embeddings):
        contexts, pooled = zip(*embeddings, strict=True)
        added, dtype = None, self.unet.dtype
        if pooled[0] is not None:
            sizes = torch.tensor([[*self.size, 0, 0, *self.size]] * len(pooled))
            added = {"text_embeds": torch.cat(pooled).to(dtype), "time_ids": sizes}
        return self.unet(
            torch.cat([z] * len(contexts)).to(dtype), t, torch.cat(contexts).to(dtype), added_cond_kwargs=added
        ).sample.float()
