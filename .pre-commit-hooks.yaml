- id: nirls
  name: nirls
  description: Check dumps of Mesa's NIR
  entry: nirls lint --force-exclude
  language: python
  files: \.nir(\.gz|\.xz)?$
  require_serial: true  # it uses all cores itself
