"""The Pulumi program: `pulumi up` deploys what gma.yaml describes."""

from gma_infra.deploy.program import main

main()
