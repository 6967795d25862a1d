apiVersion: v2
name: plumbline
description: Identical Plumbline pods on an outside PostgreSQL server.
type: application
version: 0.1.0
appVersion: 0.1.0
# The first whose preStop hook can sleep without a shell.
kubeVersion: ">=1.30.0-0"
