#!/bin/sh
# Makes three git repositories from the folders beside this script, and deploys each to the sandbox:
#
#   gma-infra sandbox run -- sh examples/repositories/run.sh NEW-FOLDER [PREFIX]
set -eu
here=$(cd "$(dirname "$0")" && pwd)
prefix=${2:-repos.}
projects="central identity datasets"
mkdir "$1"
cd "$1"

commit() {
  git -C "$1" add --all
  git -C "$1" -c user.name=example -c user.email=example@example.invalid commit --quiet --message "$2"
}

for project in $projects; do
  cp -R "$here/$project" .
  git init --quiet "$project"
  gma-infra init --project "$project" > /dev/null
  ln -s "$(python -c 'import sys; print(sys.prefix)')" "$project/.venv" # in place of `uv sync`
  echo .venv >> "$project/.gitignore"
  commit "$project" "Add the models and services"
done

pins="s/CENTRAL_COMMIT/$(git -C central rev-parse HEAD)/
s/IDENTITY_COMMIT/$(git -C identity rev-parse HEAD)/
s/DATASETS_COMMIT/$(git -C datasets rev-parse HEAD)/"

for project in $projects; do
  sed "$pins" "$here/$project/gma.yaml" > "$project/gma.yaml"
  commit "$project" "Pin the other repositories"
  cat > "$project/stacks/Pulumi.local.yaml" <<SETTINGS
config:
  kafka:bootstrapServers: ["$GMA_SANDBOX_BOOTSTRAP"]
  kafka:tlsEnabled: false
  kafka:saslUsername: $GMA_SANDBOX_USERNAME
  gma:registryUrl: $GMA_SANDBOX_REGISTRY
  gma:topicPrefix: $prefix
  gma:principalTemplate: User:$prefix{service}
SETTINGS
  pulumi --cwd "$project" stack select --create local
  echo "$GMA_SANDBOX_PASSWORD" | pulumi --cwd "$project" config set --secret kafka:saslPassword
  pulumi --cwd "$project" up --yes --skip-preview
done
