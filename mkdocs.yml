site_name: raster
site_dir: build/site
strict: true
use_directory_urls: false  # so that the site opens from the disk
hooks: [tools/site_pages.py]

nav:
  - Home: index.md
  - gallery.md
  - Guides:
      - rendering.md
      - shading.md
      - testing.md
      - vision.md
      - moving.md
  - Reference:
      - api.md
      - command-line.md
      - conventions.md
      - materials.md
      - ray-tracing.md
      - file-formats.md
      - batches.md
      - limits.md
  - About:
      - performance.md
      - platforms.md
      - architecture.md
      - changelog.md

validation:
  omitted_files: warn
  unrecognized_links: warn
  anchors: warn

theme:
  name: readthedocs  # its fonts come with it
  highlightjs: false  # which would load from the network
extra_css: [site.css]

markdown_extensions:
  - pymdownx.highlight: {noclasses: true}
  - pymdownx.superfences
  - toc: {permalink: true, toc_depth: 2}

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          options:
            extensions: ["tools/site_pages.py:DerivedProperties"]
            docstring_style: google
            # One entry may cover several arguments, or one of `**options`.
            docstring_options: {warn_unknown_params: false, warn_missing_types: false, returns_multiple_items: false}
            docstring_section_style: list
            show_root_heading: true
            show_source: false
            show_bases: false
            show_labels: false
            show_attribute_values: false
            separate_signature: true
            line_length: 92
            merge_init_into_class: true
            inherited_members: true
            members_order: source
            # These members serve other modules, and not users.
            filters:
              - "!^_"
              - "^__call__$"
              - "!^(from_prototype|geometry|marks|resolved|projection|source|lights_for|wraps|uv_matrix|value_range)$"
              - "!^(is_metallic_roughness|states_color|follows_encoding|under_vertex_colors|brightest|distortion_options|compute)$"
