name: gma-infra
description: Kafka topics, schema subjects and ACLs for each annotated aspect
runtime:
  name: python
  options:
    virtualenv: .venv
stackConfigDir: stacks
plugins:
  providers:
    - name: gma
      path: .venv/bin
