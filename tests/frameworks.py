"""Run the recipes of docs/training.md in the frameworks themselves, beside scikit-learn's answers.

pip install torch tensorboard lightning transformers accelerate lightgbm mlflow
python tests/frameworks.py
"""

import os
import re
import tempfile
from pathlib import Path

import numpy as np
import pytest
import torch
from sklearn import metrics
from torch.utils.data import DataLoader, TensorDataset

import rocsolid as rs

PAGE = (Path(__file__).parents[1] / "docs" / "training.md").read_text("utf-8")
X = np.random.default_rng(0).normal(size=(200, 4)).astype(np.float32)
Y = (X[:, 0] + X[:, 1] * X[:, 2] > 0).astype(int)


def recipe(title, **names):
    """The names that a section's code leaves behind."""
    code = re.search(rf"^## {title}\n.*?```python\n(.*?)```", PAGE, re.DOTALL | re.MULTILINE)[1]
    exec(code, names := {"rs": rs, **names})
    return names


def in_pytorch():
    from tensorboard.backend.event_processing.event_accumulator import EventAccumulator
    from torch.utils.tensorboard import SummaryWriter

    images, masks = (
        torch.randn(9, 3, 8, 8),
        torch.tensor([0, 1, 2, 255])[torch.randint(4, (9, 8, 8))],
    )
    net, loader = torch.nn.Conv2d(3, 3, 1), DataLoader(TensorDataset(images, masks), 4)
    with SummaryWriter("board") as writer:
        recipe("PyTorch", torch=torch, net=net, loader=loader, writer=writer)
    given = masks[masks != 255], net(images).argmax(1)[masks != 255]
    logged = EventAccumulator("board").Reload().Scalars("val/iou_macro")
    return logged[-1].value, metrics.jaccard_score(*given, average="macro")


def in_lightning():
    import lightning

    net, rows = torch.nn.Linear(4, 1), TensorDataset(torch.tensor(X), torch.tensor(Y))
    module = recipe("Lightning", lightning=lightning)["Classifier"](net)
    (logged,) = lightning.Trainer(enable_progress_bar=False).validate(module, DataLoader(rows, 64))
    return logged["val/log_loss"], metrics.log_loss(Y, net(torch.tensor(X)).sigmoid().detach())


def in_transformers(tokens):
    import transformers as hf

    sizes = {"hidden_size": 8, "num_hidden_layers": 1, "num_attention_heads": 1, "num_labels": 3}
    kind = hf.BertForTokenClassification if tokens else hf.BertForSequenceClassification
    model, words = kind(hf.BertConfig(vocab_size=50, **sizes)).eval(), torch.randint(50, (40, 6))
    labels = torch.where(words % 5 > 0, words % 3, -100) if tokens else words[:, 0] % 3
    rows = [{"input_ids": one, "labels": own} for one, own in zip(words, labels, strict=True)]
    args = hf.TrainingArguments("out", report_to=[], use_cpu=True, disable_tqdm=True)
    names = recipe("Hugging Face's Trainer", Trainer=hf.Trainer, model=model, args=args, rows=rows)
    given = labels[labels >= 0], model(words).logits.argmax(-1)[labels >= 0]
    return names["trainer"].evaluate()["eval_f1_macro"], metrics.f1_score(*given, average="macro")


def in_lightgbm():
    import lightgbm

    train, valid = lightgbm.Dataset(X[:120], Y[:120]), lightgbm.Dataset(X[120:], Y[120:])
    booster = recipe("LightGBM", lightgbm=lightgbm, train=train, valid=valid)["booster"]
    return booster.best_score["valid_0"]["f1"], metrics.f1_score(
        Y[120:], booster.predict(X[120:]) >= 0.5
    )


def in_mlflow():
    import mlflow

    mlflow.set_tracking_uri("sqlite:///runs.db")
    chances = 1 / (1 + np.exp(-X[:, 0]))
    run = recipe("MLflow", mlflow=mlflow, y=Y, chances=chances)["run"]
    logged = mlflow.get_run(run.info.run_id).data.metrics
    return logged["test/fbeta_beta_2"], metrics.fbeta_score(Y, chances >= 0.5, beta=2)


if __name__ == "__main__":
    os.environ |= {"MLFLOW_DISABLE_TELEMETRY": "true", "HF_HUB_OFFLINE": "1"}
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        pairs = [in_pytorch(), in_lightning(), *map(in_transformers, (False, True))]
        for logged, expected in [*pairs, in_lightgbm(), in_mlflow()]:
            assert logged == pytest.approx(expected, abs=1e-6)
    print("Every recipe logged the right number.")
