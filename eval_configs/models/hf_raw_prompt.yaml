# For a Hugging Face base model: send the prompt as it is, and decode greedily.
# inspect eval dyck_inspect/dyck_language --model hf/openai-community/gpt2 --model-config THIS_FILE
do_sample: false
chat_template: "{% for message in messages %}{{ message.content }}{% endfor %}"
