site_name: Tea shop
plugins:
  - i18n:
      languages:
        - { locale: en, name: English, default: true }
        - { locale: es, name: Español }
