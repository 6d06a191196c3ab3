"""Runs the transformers implementation, in the Python of scripts/setup-reference.

reference.py answer WEIGHTS FOLDER   writes a small random model, and an .npz for each case
reference.py time WEIGHTS DEVICE THREADS   prints the seconds of an encoding and of a prompt
"""

import copy
import json
import sys
import time
from pathlib import Path
from unittest import mock

import numpy as np
import torch
import transformers
from support import network_cases as cases
from torch.nn.functional import interpolate
from transformers import Sam2VideoConfig, Sam2VideoInferenceSession, Sam2VideoModel

MEAN, DEVIATION = torch.tensor([[0.485, 0.456, 0.406], [0.229, 0.224, 0.225]])[..., None, None]


def save_small_model(real, folder):
    """Every size that the engine reads differs from the real model's, and its windows overhang."""
    config = json.loads((real / "config.json").read_text())
    vision = config["vision_config"]
    vision |= {"backbone_channel_list": [56, 40, 24, 10], "fpn_hidden_size": 128}
    vision["backbone_config"] |= {
        "hidden_size": 10,
        "embed_dim_per_stage": [10, 24, 40, 56],
        "blocks_per_stage": [2, 1, 3, 2],
        "num_attention_heads_per_stage": [2, 3, 2, 4],
        "window_size_per_stage": [4, 6, 8, 3],
        "global_attention_blocks": [4],
        "window_positional_embedding_background_size": [5, 9],
        "mlp_ratio": 2.5,
    }
    config["prompt_encoder_config"] |= {"hidden_size": 128, "mask_input_channels": 12}
    config["mask_decoder_config"] |= {
        "hidden_size": 128,
        "mlp_dim": 70,
        "num_attention_heads": 2,
        "num_hidden_layers": 3,
        "attention_downsample_rate": 4,
        "iou_head_depth": 2,
        "iou_head_hidden_dim": 20,
    }
    config |= {
        "memory_attention_hidden_size": 128,
        "memory_encoder_hidden_size": 128,
        "mask_downsampler_embed_dim": 128,
        "memory_fuser_embed_dim": 128,
        "memory_attention_num_layers": 2,
        "memory_attention_feed_forward_hidden_size": 50,
        "memory_attention_rope_theta": 500,
        "memory_fuser_num_layers": 1,
        "memory_fuser_intermediate_dim": 30,
        "memory_fuser_kernel_size": 5,
        "memory_fuser_padding": 2,
        "num_maskmem": 3,
        "max_object_pointers_in_encoder": 4,
    }
    torch.manual_seed(1)
    model = Sam2VideoModel(Sam2VideoConfig.from_dict(config))
    for name, values in model.named_parameters():
        is_matrix = values.ndim > 1 and "embed." not in name.removesuffix("weight")[-6:]
        values.normal_(0, values[0].numel() ** -0.5 if is_matrix else 0.3)
        values += "norm" in name and name.endswith("weight")
    model.mask_decoder.pred_obj_score_head.proj_out.bias += 3
    model.save_pretrained(folder)


def load(folder, size):
    config = copy.deepcopy(Sam2VideoConfig.from_pretrained(folder))
    config.image_size = config.prompt_encoder_config.image_size = size
    config.vision_config.backbone_feature_sizes = [[size // stride] * 2 for stride in (4, 8, 16)]
    config.memory_attention_rope_feat_sizes = [size // 16] * 2
    return Sam2VideoModel.from_pretrained(folder, config=config).eval()


def to_pixels(rgb, size):
    planes = torch.from_numpy(rgb).permute(2, 0, 1)[None]
    return (interpolate(planes, (size, size), mode="bilinear", antialias=True) - MEAN) / DEVIATION


def answer_prompt(model, embeddings, scale, points=(), box=None, mask=None):
    """All four masks, which the model itself only gives as one or three."""
    labels = [0 if point[2:] == (True,) else 1 for point in points] or [-1]
    places = torch.tensor([point[:2] for point in points] or [(0.0, 0.0)]) * scale - 0.5
    has_points = points or box is None
    sparse, dense = model.prompt_encoder(
        places[None, None] if has_points else None,
        torch.tensor([[labels]]) if has_points else None,
        box and (torch.tensor(box).view(2, 2) * scale - 0.5).view(1, 1, 4),
        None if mask is None else torch.from_numpy(mask)[None, None],
    )
    model.mask_decoder.dynamic_multimask_via_stability = False
    positions = model.get_image_wide_positional_embeddings()
    one, three = (
        model.mask_decoder(embeddings[2], positions, sparse, dense, several, embeddings[:2])
        for several in (False, True)
    )
    return torch.cat([one[0], three[0]], 2)[0, 0], torch.cat([one[1], three[1]], 2)[0, 0], one[3].flatten()[0]


@mock.patch("torch.bfloat16", torch.float32)  # to which it would round its memory
def follow(model, size, length, given, hidden):
    session = Sam2VideoInferenceSession(video_height=size, video_width=size, dtype=torch.float32)
    index = session.obj_id_to_idx(1)
    masks, scores = [], []
    for time_point, (rgb, mask) in enumerate(cases.film(size, length, hidden)):
        if time_point in given:
            session.add_mask_inputs(index, time_point, torch.from_numpy(mask).float()[None, None])
            session.obj_with_new_inputs = [1]
        output = model(session, frame=to_pixels(rgb, size))
        if time_point not in given:
            masks.append(output.pred_masks[0, 0])
            scores.append(output.object_score_logits.flatten()[0])
    return {"masks": torch.stack(masks), "object_score": torch.stack(scores)}


def answer(real, folder):
    real, folder = Path(real), Path(folder)
    save_small_model(real, folder / "small")
    for name, (which, size, *film) in cases.FILMS.items():
        model = load(real if which == "real" else folder / which, size)
        np.savez(folder / f"{name}.npz", **follow(model, size, *film))
    for name, (which, size, width, height) in cases.CASES.items():
        model = load(real if which == "real" else folder / which, size)
        embeddings = model.get_image_embeddings(to_pixels(cases.picture(width, height), size))
        scale = torch.tensor([size / width, size / height])
        prompts = cases.prompts(width, height, size)
        masks, iou, score = zip(*(answer_prompt(model, embeddings, scale, **p) for p in prompts), strict=True)
        maps = [embedding[0].permute(1, 2, 0) for embedding in embeddings]
        np.savez(
            folder / f"{name}.npz",
            fine=maps[0],
            middle=maps[1],
            coarse=maps[2] - model.no_memory_embedding,
            masks=torch.stack(masks),
            iou=torch.stack(iou),
            object_score=torch.stack(score),
            stretched=interpolate(masks[0][None], (height, width), mode="bilinear")[0],
        )


def fastest(function, repeats):
    def once():
        began = time.perf_counter()
        function()
        return time.perf_counter() - began

    return min(once() for _ in range(repeats))


def time_model(real, device, threads):
    """On a GPU, the better of TF32 and bfloat16. The pixels are there already, and the masks stay there."""
    torch.set_num_threads(int(threads))
    torch.set_float32_matmul_precision("highest" if device == "cpu" else "high")
    wait = torch.cuda.synchronize if device == "cuda" else lambda: None
    repeats = 3 if device == "cpu" else 30
    found = []
    for kind in [torch.float32] if device == "cpu" else [torch.float32, torch.bfloat16]:
        model = transformers.Sam2Model.from_pretrained(real, dtype=kind).to(device).eval()
        pixels = to_pixels(cases.picture(1024, 1024), 1024).to(device, kind)
        prompt = {
            "image_embeddings": model.get_image_embeddings(pixels),
            "input_points": torch.tensor([[[[300.0, 350.0]]]], device=device),
        }
        encoding = fastest(lambda m=model, p=pixels: (m.get_image_embeddings(p), wait()), repeats)
        found.append((encoding, fastest(lambda m=model, p=prompt: (m(**p), wait()), 5 * repeats)))
    print(*np.min(found, axis=0))


if __name__ == "__main__":
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    with torch.no_grad():
        {"answer": answer, "time": time_model}[sys.argv[1]](*sys.argv[2:])
