import os

import transformers
import wandb

os.environ["WANDB_LOG_MODEL"] = "end"
config = wandb.init(config={"rate": 0.0, "epochs": 1}).config
transformers.set_seed(0)
model = transformers.GPT2LMHeadModel(
    transformers.GPT2Config(vocab_size=8, n_positions=8, n_embd=8, n_layer=1, n_head=1)
)
rows = [{"input_ids": [1, 2, 3, 4], "labels": [1, 2, 3, 4]}] * 32
arguments = transformers.TrainingArguments(
    "out",
    learning_rate=config.rate,
    num_train_epochs=config.epochs,
    eval_strategy="epoch",
    logging_steps=2,
    save_strategy="no",
    report_to="wandb",
)
transformers.Trainer(model, arguments, train_dataset=rows, eval_dataset=rows).train()
