# Set the image and the database, and fill secrets/. docs/operating.md has the commands.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: fovea
resources: [namespace.yaml, deployment.yaml, services.yaml, scaling.yaml, network-policy.yaml]

labels:
  - pairs: {app.kubernetes.io/name: fovea}
    includeSelectors: true

images:
  - {name: fovea, newName: registry.example/fovea, newTag: 0.1.0}

# Any flag can be set here. A change restarts the replicas in turn.
configMapGenerator:
  - name: fovea
    literals:
      - FOVEA_DATABASE=postgresql://fovea@postgres.example/fovea?sslmode=verify-full&sslrootcert=/etc/fovea/database_ca.crt
      - FOVEA_DATABASE_PASSWORD_FILE=/etc/fovea/database_password
      - FOVEA_TLS_CERT=/etc/fovea/tls.crt
      - FOVEA_TLS_KEY=/etc/fovea/tls.key
      - FOVEA_TOKENS=/etc/fovea/tokens
      - FOVEA_GRACE_SECONDS=15

# Its name stays the same, so running replicas take up a change without a restart.
secretGenerator:
  - name: fovea
    files:
      - secrets/tls.crt
      - secrets/tls.key
      - secrets/access/tokens
      - secrets/database_password
      - secrets/database_ca.crt
    options: {disableNameSuffixHash: true}
